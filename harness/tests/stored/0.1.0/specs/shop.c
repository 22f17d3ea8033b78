int price(void) { return STEP; } int secret(void) { return 2; } int stock = 3;
