"""A simulated course to try Waypost on."""
