#define INITGUID
#include "tests/capture/com.h"
