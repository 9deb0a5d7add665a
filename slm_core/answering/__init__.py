"""From hits to what a prompt or a person reads."""
