/* A stand-in for Windows.UI.ViewManagement.UISettings, which Wine 8 lacks.
   Qt asks it for the accent colours as it starts, and aborts if it is not there. */
#include <windows.h>

typedef struct { void *const *methods; } Object;
typedef struct { BYTE alpha, red, green, blue; } Colour;

/* Each object has only one interface that Qt calls, so it answers for any. */
static HRESULT query(Object *self, REFIID interface_id, Object **found) { *found = self; return S_OK; }
static ULONG count(Object *self) { return 1; }
static HRESULT absent(void) { return E_NOTIMPL; }
#define INSPECTABLE query, count, count, absent, absent, absent

static HRESULT get_colour_value(Object *self, int kind, Colour *colour) {
    const Colour background = {255, 255, 255, 255}, foreground = {255, 0, 0, 0}, accent = {255, 0, 120, 215};
    *colour = kind == 0 ? background : kind == 1 ? foreground : accent;
    return S_OK;
}
static void *const settings_methods[] = {INSPECTABLE, get_colour_value, absent, absent}; /* IUISettings3 */
static Object settings = {settings_methods};

static HRESULT activate_instance(Object *self, Object **made) { *made = &settings; return S_OK; }
static void *const factory_methods[] = {INSPECTABLE, activate_instance}; /* IActivationFactory */
static Object factory = {factory_methods};

__declspec(dllexport) HRESULT DllGetActivationFactory(void *name, Object **found) {
    *found = &factory;
    return S_OK;
}
