"""A raw log as a stream of events: `scan` its lines, cut their `headers`, and `learn` templates."""
