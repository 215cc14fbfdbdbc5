"""Adapters with which other libraries' samplers advance their replicas together. See docs/samplers.md."""
