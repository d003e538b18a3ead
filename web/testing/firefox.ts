/** No first-run screens, no connection but to the test's server, and WebGL in software. */
export const QUIET_FIREFOX = {
    'browser.aboutwelcome.enabled': false,
    'browser.preonboarding.enabled': false,
    'browser.shell.checkDefaultBrowser': false,
    'browser.startup.homepage_override.mstone': 'ignore',
    'datareporting.policy.dataSubmissionEnabled': false,
    'termsofuse.bypassNotification': true,
    'network.captive-portal-service.enabled': false,
    'network.connectivity-service.enabled': false,
    'network.dns.disabled': true,
    'network.proxy.type': 0,
    'webgl.force-enabled': true,
};
