"""The types that Waypost's parts, and its clients, share."""
