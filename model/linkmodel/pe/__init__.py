"""PE and COFF, the formats of Windows: reading them, planning a link, and loading an image."""
