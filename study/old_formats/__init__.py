"""All that is known of the formats that earlier releases wrote."""
