"""The compose file's promises. `docker compose config` checks its syntax."""

from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def test_every_service_restarts_and_is_checked():
    for name, service in SERVICES.items():
        assert service["restart"] == "unless-stopped"
        assert "healthcheck" in service or (name == "app" and "HEALTHCHECK" in (ROOT / "Dockerfile").read_text())


def test_the_database_the_backups_and_the_certificates_outlast_their_containers():
    assert SERVICES["postgres"]["volumes"] == ["postgres:/var/lib/postgresql/data"]
    assert SERVICES["https"]["volumes"] == ["certificates:/data"]
    assert all("data:/data" in SERVICES[name]["volumes"] for name in ("app", "worker"))


def test_replicas_leave_the_heavy_work_to_a_worker_and_claim_no_port_of_the_host():
    app, worker = SERVICES["app"], SERVICES["worker"]
    assert ("--no-worker" in app["command"], worker["command"]) == (True, ["deskhand", "worker"])
    assert app["environment"] == worker["environment"]
    assert "ports" not in app | worker


def test_the_public_proxy_believes_no_forwarded_address():
    assert "TRUST" not in SERVICES["https"]["environment"]


def test_the_action_server_is_where_the_app_looks_and_has_the_sample_actions():
    assert "http://actions:5055/webhook" in SERVICES["app"]["environment"]["DESKHAND_ACTION_URL"]
    assert SERVICES["actions"]["volumes"] == ["${ACTIONS_FOLDER:-./bot/demo}:/srv/actions:ro"]
    assert (ROOT / "bot/demo/actions.py").is_file()


def test_only_the_https_proxy_is_open_to_the_network():
    ports = [(name, port) for name, service in SERVICES.items() for port in service.get("ports", [])]
    assert {name for name, port in ports if not port.startswith("127.0.0.1:")} == {"https"}
