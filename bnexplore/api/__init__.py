"""The library's calls. Each checks its keywords against a group of settings and hands over to the engine."""
