#ifndef CAMPAIGN_H
#define CAMPAIGN_H

#include <sage/sage.h>

typedef struct {
    char text[64];
} Order;
SAGE_DECLARE_EVENT(camp_say, Order);
SAGE_DECLARE_EVENT(camp_buy, sage_none); // a sword, for 30 of a camper's 100 gold
SAGE_DECLARE_EVENT(camp_travel, Order);  // to that level
SAGE_DECLARE_EVENT(camp_news, Order);    // what came of a purchase

extern const sage_app campaign_app;

#endif
