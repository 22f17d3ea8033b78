"""Control links: further calls of a linker that show what a refusal or a finding is worth."""
