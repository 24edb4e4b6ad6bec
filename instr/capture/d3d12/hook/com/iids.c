/* The one definition of each IID in d3d12.h. */
#define INITGUID
#include "instr/capture/d3d12/com.h"
