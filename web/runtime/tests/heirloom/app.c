#include "heirloom.h"
