/* Direct3D 12's interfaces, called alike from C and C++. */
#ifndef PIXLOG_CAPTURE_D3D12_COM_H
#define PIXLOG_CAPTURE_D3D12_COM_H

/* Users of the single header bring the d3d12.h of their choice. */
#ifndef PIXLOG_D3D12_IMPLEMENTATION
#ifdef _WIN32
#include <windows.h>
#else
#include <wsl/winadapter.h>
#endif

#include <directx/d3d12.h>
#endif

#if defined(__cplusplus) && !defined(CINTERFACE)
#define COM_CALL(object, method, ...) (object)->method(__VA_ARGS__)
#define COM_GET(object, method) (object)->method()
#else
#define COM_CALL(object, method, ...) (object)->lpVtbl->method(object, __VA_ARGS__)
#define COM_GET(object, method) (object)->lpVtbl->method(object)
#endif

#ifdef __cplusplus
#define COM_IID(iid) (iid)
#else
#define COM_IID(iid) (&(iid))
#endif

#endif
