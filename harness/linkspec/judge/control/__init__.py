"""Control links: further, simpler links that show what caused a refusal or a finding."""
