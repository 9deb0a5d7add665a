"""Where each memory stands between active and archived."""
