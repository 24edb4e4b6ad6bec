/* Finds Direct3D 12 at run time, as engines with several back ends do. */
#include "tests/capture/app/app.h"

void *
entry_point(const char *name)
{
#ifdef _WIN32
    return library_function(strstr(name, "DXGI") ? "dxgi.dll" : "d3d12.dll", name);
#else
    const char *path = getenv("D3D12_LIBRARY");

    return library_function(path ? path : "libvkd3d-proton-d3d12.so", name);
#endif
}
