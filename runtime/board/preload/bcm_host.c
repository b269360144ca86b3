// The part of libbcm_host.so that says which Pi this is. `qpulab exec` puts the answers in the environment.

#include <stdlib.h>

enum { new_style_revision = 1 << 23, model_b = 1, bcm2835 = 0 };

static unsigned from_environment(const char* name) {
    const char* value = getenv(name);
    return value != NULL ? strtoul(value, NULL, 0) : 0;
}

void bcm_host_init(void) {}
void bcm_host_deinit(void) {}

unsigned bcm_host_get_peripheral_address(void) { return from_environment("QPULAB_PERIPHERAL_ADDRESS"); }
unsigned bcm_host_get_peripheral_size(void) { return from_environment("QPULAB_PERIPHERAL_SIZE"); }
unsigned bcm_host_get_sdram_address(void) { return from_environment("QPULAB_SDRAM_ADDRESS"); }

int bcm_host_get_model_type(void) {
    const unsigned revision = from_environment("QPULAB_BOARD_REVISION");
    return (revision & new_style_revision) != 0 ? (int)(revision >> 4 & 0xff) : model_b;
}

int bcm_host_get_processor_id(void) {
    const unsigned revision = from_environment("QPULAB_BOARD_REVISION");
    return (revision & new_style_revision) != 0 ? (int)(revision >> 12 & 0xf) : bcm2835;
}

int bcm_host_is_model_pi4(void) { return 0; }
int bcm_host_is_fkms_active(void) { return 0; }
int bcm_host_is_kms_active(void) { return 0; }
