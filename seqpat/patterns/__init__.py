"""Find where patterns occur."""
