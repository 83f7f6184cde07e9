"""The application model: what to recommend, and why."""
