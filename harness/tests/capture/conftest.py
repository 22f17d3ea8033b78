import pytest

SOURCES = {
    "main.c": "int level(void); int main(void) { return level(); }",
    "level.c": "int level(void) { return 3; }",
    "other.c": "int unrelated = 4; int level(void) { return 44 + unrelated; }",
}


@pytest.fixture
def built(shop):
    shop.compile(SOURCES, "-fPIC")
    return shop
