import game from '@games/arena';
import { SageCanvas } from '@sage-c/vue';
import { createApp, h } from 'vue';
import ArenaScreen from './ArenaScreen.vue';

const options = { resolutionScale: Number(new URLSearchParams(location.search).get('scale')) || undefined };

createApp(() => h(SageCanvas, { game, options }, () => h(ArenaScreen))).mount('#app');
