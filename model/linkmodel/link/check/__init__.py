"""The errors for which a link must, or may, be refused."""
