pytest_plugins = ["tests.support.backends", "tests.support.browser", "tests.support.product"]
