"""The waypost command: settings, wiring, scheduler and demo."""
