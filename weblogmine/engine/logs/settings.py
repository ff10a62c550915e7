from dataclasses import dataclass

# Query parameters with which common site software names a page.
BUILT_IN_PARAMETERS = (
    *("page", "p", "id", "page_id", "pageid", "paged", "post", "post_id", "article", "article_id", "title", "topic"),
    *("cat", "category", "category_id", "product", "product_id", "products_id", "id_product", "id_category"),
    *("route", "option", "view", "controller", "module", "main_page"),
)


@dataclass(frozen=True)
class CleaningSettings:
    """The site settings that shape parsed requests. Changing one means reading the files again."""

    visitor_key: bytes = b""
    session_cookie: str = ""
    # Kept besides the built-in ones.
    page_parameters: tuple[str, ...] = ()
    # Page patterns, in which * stands for any text.
    page_groups: tuple[str, ...] = ()
    excluded_pages: tuple[str, ...] = ()
    included_pages: tuple[str, ...] = ()
    # Each entry is an address, an address range, a piece of a user agent, or a whole one in double quotes.
    # Robots can also be listed by the host that they name as referrer.
    always_people: tuple[str, ...] = ()
    always_robots: tuple[str, ...] = ()
    staff: tuple[str, ...] = ()
