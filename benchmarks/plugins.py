from graph_crawler import BaseNodePlugin


class Trivial(BaseNodePlugin):
    def execute(self, context):
        context.user_data["seen"] = True


class Soup(BaseNodePlugin):
    def execute(self, context):
        context.user_data["paragraphs"] = len(context.html_tree.find_all("p"))
