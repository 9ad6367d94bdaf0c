"""Help-centre sites. Each page becomes a document, and follows the site as it changes."""

from knowledge_base.sites.records import Page, Site
from knowledge_base.sites.registry import Sites, SiteSettings

__all__ = ["Page", "Site", "SiteSettings", "Sites"]
