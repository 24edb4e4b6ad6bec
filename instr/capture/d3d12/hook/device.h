/* Where the hook meets Direct3D 12. */
#ifndef PIXLOG_HOOK_DEVICE_H
#define PIXLOG_HOOK_DEVICE_H

/* Give this the object from each D3D12CreateDevice() or D3D12GetInterface() that succeeds, as
 * whichever interface.  It intercepts a device, or what can make one, and ignores all else, NULL
 * included.  The object's address and reference count stay as they are. */
void intercept_d3d12(void *object);

#endif
