import { createApp } from 'vue';
import App from './App.vue';

// eslint-disable-next-line @typescript-eslint/no-unsafe-argument -- only vue-tsc knows a component's type
createApp(App).mount('#app');
