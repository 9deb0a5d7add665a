"""What a process keeps in memory about a scope, checked against storage on every use."""
