"""Chromium as a renderer. It has no network of its own: every request that it makes is answered by ours."""
