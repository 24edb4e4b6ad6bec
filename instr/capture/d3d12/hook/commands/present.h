/* Frames end at Present, on a swap chain of DXGI's or of vkd3d-proton's. */
#ifndef PIXLOG_HOOK_PRESENT_H
#define PIXLOG_HOOK_PRESENT_H

#include "instr/capture/d3d12/hook/com/intercept.h"

/* Give this each new queue.  vkd3d-proton's make swap chains. */
void intercept_presents(void *queue);

#ifdef _WIN32
/* Give this each new DXGI factory, as whichever interface. */
void intercept_dxgi(void *factory);
#endif

/* Around each Present.  One swap chain may stand on another, and only the outermost counts. */
void present_begin(void);
HRESULT present_end(UINT flags, HRESULT result); /* returns `result` */

enum { PRESENT_TEST = 1 }; /* DXGI_PRESENT_TEST, which shows nothing */

#endif
