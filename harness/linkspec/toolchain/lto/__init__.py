"""Having a link with LTO leave behind what the compiler was told and what it generated."""
