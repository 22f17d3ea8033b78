"""Finding where a linker put each input section, for any format."""
