"""The checks that find the errors for which a linker must, or may, refuse a link."""
