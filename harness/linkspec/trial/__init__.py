"""Having a linker make a spec's links, and what can be said of them without the model."""
