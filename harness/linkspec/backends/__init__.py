"""One backend for each file format. `backend.Backend` is all that the judge knows of them."""
