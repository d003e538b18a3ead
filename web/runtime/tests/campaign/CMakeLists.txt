# A co-op game of three levels, with a server, a desktop client and a page, for campaign.test.ts.
sage_add_game(campaign APP campaign_app)
