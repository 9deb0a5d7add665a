"""What is true now: claims in slots, who supersedes whom, conflicts and profiles."""
