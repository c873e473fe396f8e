// Version 2 of Catch2 defines `main` on request. Version 3 has it in a library.
#define CATCH_CONFIG_MAIN
#include "tests/support/catch.h"
