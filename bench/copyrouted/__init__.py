"""The benchmark for tables whose rows another extension routes."""
