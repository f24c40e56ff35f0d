"""Profile HMMs, with HMMER3's architecture, files and scores."""
