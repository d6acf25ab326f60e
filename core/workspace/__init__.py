"""What a team shares: who may see it, the data that is saved, and the live sources."""
