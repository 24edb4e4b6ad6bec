/* Leaves it to the system's loader to find Direct3D 12. */
#include "tests/capture/app/app.h"

void *
entry_point(const char *name)
{
#define IMPORT(function)                                                                           \
    if (strcmp(name, #function) == 0)                                                              \
    return (void *)function
    IMPORT(D3D12CreateDevice);
    IMPORT(D3D12GetInterface);
    IMPORT(D3D12SerializeRootSignature);
#ifdef _WIN32
    IMPORT(CreateDXGIFactory1);
#endif
    die(name, E_NOINTERFACE);
}
