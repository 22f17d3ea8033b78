"""Real tools: finding them, running them under limits, and building a spec's inputs."""
