"""Reads exports and other programs' files: parse, interpret, check, encode, commit."""
