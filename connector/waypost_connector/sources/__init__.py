"""Where statements come from: HTTP push, files, Kafka and an LRS."""
