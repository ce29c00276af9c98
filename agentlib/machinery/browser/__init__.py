"""What Python needs on the course's site, where it runs inside the browser. Nothing else imports this."""
