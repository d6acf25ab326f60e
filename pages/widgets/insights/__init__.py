"""The tabs of the Insights screen."""
