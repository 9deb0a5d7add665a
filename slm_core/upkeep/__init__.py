"""Maintenance: the lifecycle, integrity checks, rebuilding, export and import."""
