"""The write pipeline: check, analyse, encode, commit."""
