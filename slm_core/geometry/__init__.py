"""The Fisher metric, sheaves, Langevin dynamics and Hopfield recall, as pure functions."""
