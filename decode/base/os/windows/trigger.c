#include "decode/base/trigger.h"

#include <windows.h>

const char trigger_name[] = "Ctrl+F11 in its window";

void
trigger_arm(void)
{
}

#define LOOK_UP(function, library)                                                                 \
    ((__typeof__(&function))(void (*)(void))GetProcAddress(library, #function))

/* With user32.dll among its imports, every command would start more slowly, and need a desktop. */
bool
trigger_is_held(uint32_t window_owner)
{
    static HMODULE user32;
    DWORD in_front = 0;

    if (window_owner && !user32)
        user32 = LoadLibraryExW(L"user32.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    if (!user32 || LOOK_UP(GetAsyncKeyState, user32)(VK_F11) >= 0 ||
        LOOK_UP(GetAsyncKeyState, user32)(VK_CONTROL) >= 0)
        return false;
    LOOK_UP(GetWindowThreadProcessId, user32)(LOOK_UP(GetForegroundWindow, user32)(), &in_front);
    return in_front == window_owner;
}
